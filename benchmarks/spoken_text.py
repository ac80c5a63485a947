"""One text normalisation for references and for every system's words."""

import re

from sfd_engine.corpus.transcripts import DIGITS, parse_words

_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_IRREGULAR = "first second third fifth eighth ninth twelfth"
_VALUES = dict(zip([*DIGITS, *_TEENS.split()], range(20), strict=True))
_VALUES |= dict(zip(_TENS.split(), range(20, 100, 10), strict=True))
_VALUES |= {re.sub("y$", "ie", word) + "th": value for word, value in _VALUES.items()}
_VALUES |= dict(zip(_IRREGULAR.split(), (1, 2, 3, 5, 8, 9, 12), strict=True))
_VALUES |= {"oh": 0, "o": 0}
_SCALES = {"hundred": 100, "thousand": 1000}


def normalised(text: str) -> list[str]:
    """Lower-case words, with each figure of a number and each letter of an acronym as a word.

    So `PQ-56, May 3rd` and `p q fifty six may third` are the same. `oh` and `o` are `zero`.
    """
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\d),(?=\d{3}\b)", "", text)
    text = re.sub(r"\b[A-Z\d]{2,}\b", lambda match: " ".join(match[0]), text)
    text = re.sub(r"\d", lambda match: f" {DIGITS[int(match[0])]} ", text)
    items: list[str | int] = []
    room = 0  # what may still be added to the last number: 10 after `fifty`
    for word in parse_words(text):
        last, value = items[-1] if items else "", _VALUES.get(word)
        if word in _SCALES and isinstance(last, int):
            room = _SCALES[word]
            items[-1] = last + last % 1000 * (room - 1)
        elif value and value < room and isinstance(last, int):
            items[-1], room = last + value, 10 * (value >= 20)
        else:
            items.append(word if value is None else value)
            room = 10 * ((value or 0) >= 20)
    spelled = ([i] if isinstance(i, str) else [DIGITS[int(d)] for d in str(i)] for i in items)
    return [word for words in spelled for word in words]

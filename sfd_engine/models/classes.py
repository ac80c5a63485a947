"""The classes of the acoustic network: the states of each word, silence, and other speech."""

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh")
STATES_PER_WORD = 8
SILENCE_CLASS = len(DIGITS) * STATES_PER_WORD
UNKNOWN_CLASS = SILENCE_CLASS + 1
CLASS_COUNT = UNKNOWN_CLASS + 1

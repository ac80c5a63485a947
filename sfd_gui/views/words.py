"""Each talker's words on the time axis."""

from bisect import bisect_left, bisect_right

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QFont, QFontMetricsF, QPainter

from sfd_engine.methods.result import UNKNOWN, Word
from sfd_gui.display import TALKER_TITLES
from sfd_gui.theme import colour
from sfd_gui.views.lane import Lane, Subject, Ticks, draw_note
from sfd_gui.views.legend import Key, draw_diamond
from sfd_gui.views.painting import CENTRE, Axes, pen

_MOST_BOXES = 90  # beyond this, no word would have room for its text


def word_box(axes: Axes, talker: int, start_s: float, end_s: float) -> QRectF:
    return axes.box(start_s, end_s, 1 - talker, 2 - talker).adjusted(1, 3 - talker, -1, -2 - talker)


class WordsLane(Lane):
    lines = 4.2

    def title(self, subject: Subject) -> str:
        return "Words (outdated)" if subject.document.words_look_outdated else "Words"

    def keys(self, subject: Subject) -> list[Key]:
        document, colours = subject.document, subject.colours
        if not subject.display.words:
            return []
        keys = [Key("confidence", colours.muted, "line")]
        if subject.changed_words:
            keys.append(Key("changed", colours.changed, "frame"))
        if document.wrong_words:
            keys.append(Key("✗ wrong", colours.error))
        if document.edits.typed:
            keys.append(Key("typed", colours.muted, "dashes"))
        if document.result and document.result.swap_points_s:
            keys.append(Key("possible swap", colours.warning, "diamond"))
        return keys

    def y_range(self, subject: Subject) -> tuple[float, float]:
        return 0.0, 2.0

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        return [(1.5 - talker, title) for talker, title in enumerate(TALKER_TITLES)]

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        document, result = subject.document, subject.document.result
        if not subject.display.words:
            draw_note(painter, subject, axes, "The words are hidden. Press W to show them.")
        elif result is not None:
            painter.setOpacity(0.4 if document.words_look_outdated else 1.0)
            for talker in range(2):
                words = document.words(talker)
                first = bisect_right(words, axes.start_s, key=lambda word: word.end_s)
                stop = bisect_left(words, axes.end_s, key=lambda word: word.start_s)
                if stop - first > _MOST_BOXES:
                    _draw_stretches(painter, subject, axes, talker, words[first:stop])
                else:
                    for word in words[first:stop]:
                        _draw_word(painter, subject, axes, talker, word)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            visible = [t for t in result.swap_points_s if axes.start_s <= t <= axes.end_s]
            for x in {round(axes.x(time_s) / 2) * 2 for time_s in visible}:
                draw_diamond(painter, QPointF(x, axes.y(1)), subject.colours.warning)


def _draw_stretches(
    painter: QPainter, subject: Subject, axes: Axes, talker: int, words: tuple[Word, ...]
) -> None:
    """Words too close to tell apart, joined into the stretches in which the talker speaks."""
    fill, gap_s = colour(subject.colours.talker(talker), 0.45), 2 / axes.pixels_per_s
    start_s = end_s = words[0].start_s
    for word in (*words, None):
        if word is None or word.start_s - end_s > gap_s:
            painter.fillRect(word_box(axes, talker, start_s, end_s).adjusted(-1, 0, 1, 0), fill)
            start_s = word.start_s if word else end_s
        end_s = word.end_s if word else end_s


def _draw_word(painter: QPainter, subject: Subject, axes: Axes, talker: int, word: Word) -> None:
    colours, document = subject.colours, subject.document
    box = word_box(axes, talker, word.start_s, word.end_s)
    unknown = word.word == UNKNOWN
    tint = colours.nobody if unknown else colours.talker(talker)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, box.width() > 24)
    painter.setBrush(colour(tint, 0.2))
    if (talker, word) in subject.changed_words:
        painter.setPen(pen(colours.changed, 2.5))
    elif word.typed:
        painter.setPen(pen(colours.text, 1.5, Qt.PenStyle.DotLine))
    else:
        painter.setPen(pen(colour(tint, 0.75)))
    if box.width() > 24:
        painter.drawRoundedRect(box, 3, 3)
    else:
        painter.drawRect(box)
    if not word.typed and not unknown and box.width() > 8:
        length = (box.width() - 6) * word.confidence
        painter.fillRect(QRectF(box.x() + 3, box.bottom() - 4, length, 2), colour(tint))

    wrong = (talker, word) in document.wrong_words
    room = box.intersected(axes.rect).adjusted(1, 0, -1, -2)
    base = painter.font()
    font = QFont(base)
    font.setItalic(word.typed or unknown)
    text = f"✗ {word.word}" if wrong else word.word
    doubted = f"{text}  {word.confidence:.0%}" if word.confidence < 0.9 and not unknown else text
    shortest = "?" if unknown else word.word
    for wording, scale in ((doubted, 1.1), (text, 1.1), (word.word, 0.9), (shortest, 0.75)):
        font.setPointSizeF(base.pointSizeF() * scale)
        if QFontMetricsF(font).horizontalAdvance(wording) <= room.width():
            painter.setFont(font)
            painter.setPen(pen(colours.error if wrong else colours.text))
            painter.drawText(room, CENTRE, wording)
            painter.setFont(base)
            break

"""The a priori labelling of whole frames, against which speaker weights are judged."""

from sfd_engine.basics import Array
from sfd_engine.features.activity import level_db
from sfd_engine.features.scene import Scene


def a_priori_frames(scene: Scene, source: int = 0) -> Array:
    """The frames in which one clean source is louder than the other."""
    return level_db(scene.source_signals[source]) > level_db(scene.source_signals[1 - source])

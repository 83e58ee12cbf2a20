"""Methods that appear in neither paper. The baselines of notebooks 12 to 15 are exported here, on first use."""

lazy from rlsupport.beyond.planner import Planner
lazy from rlsupport.beyond.regression import regress_advantage
lazy from rlsupport.beyond.shortcut_replay import ShortcutReplay

__all__ = ["Planner", "ShortcutReplay", "regress_advantage"]

"""Each paper's experiment: its settings, its runs and its figures."""

lazy from rlsupport.experiments.survey import SurveyDesign

__all__ = ["SurveyDesign"]

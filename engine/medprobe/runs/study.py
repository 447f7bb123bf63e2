"""The documented address of `run_study_file`."""

from medprobe.studies.running import run_study_file

__all__ = ["run_study_file"]

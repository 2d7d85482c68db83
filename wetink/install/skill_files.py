"""The agent's skills: a general one, and one for each task, which the plugin reads as well."""

from importlib.resources import files
from pathlib import Path

from planner.tools.instructions import SKILL_NAME, skill


def skill_files(folder: Path) -> dict[Path, str]:
    """Each skill's text, by its file in a client's skills folder."""
    tasks = {
        task.name: (task / "SKILL.md").read_text("utf-8")
        for task in (files(__package__) / "skills").iterdir()
        if task.is_dir()
    }
    texts = {SKILL_NAME: skill(), **tasks}
    return {folder / name / "SKILL.md": texts[name] for name in sorted(texts)}

"""Watches: conditions and schedules that give a notice, and may draft a plan. None can sign."""

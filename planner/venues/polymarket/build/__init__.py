"""From an intent and a reading to the steps that the owner signs."""

"""The bridge's far side: a folder for each chain family, imported when it is first used."""

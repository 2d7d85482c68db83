"""The bridge's far side: a folder for each chain family, which is imported when it is first used."""

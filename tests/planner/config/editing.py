"""The sandbox's config file, changed as an operator would change it."""

import asyncio


def edited_config(world, folder, replace=None, append=""):
    """A path for WETINK_CONFIG. The file ends inside the chain's table, where `append` goes."""
    text = world.config.read_text("utf-8")
    for old, new in (replace or {}).items():
        assert old in text
        text = text.replace(old, new)
    path = folder / "edited.toml"
    path.write_text(f"{text}\n{append}\n", "utf-8")
    return str(path)


def with_vault(symbol, address, venue="autopools"):
    """A replacement that lists one more vault."""
    entry = f'{{venue = "{venue}", symbol = "{symbol}", address = "{address}"}},'
    return {"vaults = [": f"vaults = [{entry}"}


class ConfigFile:
    """A copy of the sandbox's config, for an operator to edit while Wetink runs."""

    def __init__(self, world, path):
        self.path, self._text = path, world.config.read_text("utf-8")
        self.variables = {"WETINK_CONFIG": str(path)}

    def write(self, policy="", top="", replace=None):
        text = self._text
        for old, new in (replace or {}).items():
            assert old in text
            text = text.replace(old, new)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(f"{top}\n{text}\n[policy]\n{policy}\n", "utf-8")
        return self


async def eventually(ask, holds):
    """What another process reports reaches the store a moment later."""
    for _ in range(150):
        if holds(answer := await ask()):
            return answer
        await asyncio.sleep(0.1)
    raise AssertionError(answer)

"""MetaMask's own in-page provider.

It is the half of the extension that a page talks to. The test's wallet stands in for the rest.
"""

from pathlib import Path

from tests.support.bundles import bundled

# The provider, and the parts of Node that it expects a bundler to supply.
PACKAGES = {
    "@metamask/providers": "22.1.1",
    "buffer": "6.0.3",
    "events": "3.3.0",
    "process": "0.11.10",
}


def provider_script():
    return bundled(Path(__file__).with_suffix(".cjs"), PACKAGES)

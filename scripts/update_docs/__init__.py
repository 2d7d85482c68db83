"""Writes the tool reference and the docs' example results from a Wetink that runs on the sandbox.

A page asks for a passage with a pair of comments, and everything between them is replaced:

    <!-- call deposit: status summary effects.kind -->    a call and these fields of its result
    <!-- output policy -->                                what a command printed
    <!-- file examples/mcp_client.py -->                  a file of this repository
    <!-- tools -->                                        the tool reference
    <!-- end -->

`stories.py` makes the calls and names them.
"""

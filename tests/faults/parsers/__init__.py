"""Every parser that Wetink has of its own, fed damaged copies of input that it takes."""

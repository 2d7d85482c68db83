"""What was asked. It is resolved once, when preparing: "max" and ENS names never are again."""

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "./Token.sol";

/// Burns a part of every transfer, once anyone has set that part.
contract TaxedToken is Token {
    uint256 public taxBps;

    constructor(string memory name_, string memory symbol_, uint8 decimals_) Token(name_, symbol_, decimals_) {}

    function setTax(uint256 bps) external {
        taxBps = bps;
    }

    function _update(address from, address to, uint256 amount) internal override {
        uint256 tax = from == address(0) ? 0 : amount * taxBps / 10_000;
        if (tax != 0) super._update(from, address(0), tax);
        super._update(from, to, amount - tax);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "./Token.sol";

/// It burns one part in a hundred of each transfer.
contract TollToken is Token("Sandbox Toll", "TOLL", 18) {
    constructor(address holder) {
        _mint(holder, 1_000 ether);
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        _burn(msg.sender, amount / 100);
        return super.transfer(to, amount - amount / 100);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "./Token.sol";

/// Like mainnet USDT: its calls return nothing, and an allowance changes only from or to zero.
contract QuietToken is Token("Sandbox Tether", "USDT", 6) {
    function approve(address spender, uint256 amount) public override returns (bool) {
        require(amount == 0 || allowance(msg.sender, spender) == 0);
        super.approve(spender, amount);
        assembly {
            return(0, 0)
        }
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        super.transfer(to, amount);
        assembly {
            return(0, 0)
        }
    }

    function transferFrom(address from, address to, uint256 amount) public override returns (bool) {
        super.transferFrom(from, to, amount);
        assembly {
            return(0, 0)
        }
    }
}

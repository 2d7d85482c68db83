// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

/// A fixed-input exchange. It trades from its own stock, at the order's price less its slippage.
contract Aggregator {
    using SafeERC20 for IERC20;

    struct Order {
        IERC20 sellToken;
        uint256 sellAmount;
        IERC20 buyToken;
        uint256 buyAmount;
        /// Zero means the caller.
        address recipient;
        uint256 expiry;
    }

    uint256 private _slippageBps;

    error QuoteExpired();

    function swap(Order calldata order) external {
        require(block.timestamp <= order.expiry, QuoteExpired());
        order.sellToken.safeTransferFrom(msg.sender, address(this), order.sellAmount);
        uint256 bought = order.buyAmount * (10_000 - _slippageBps) / 10_000;
        order.buyToken.safeTransfer(order.recipient == address(0) ? msg.sender : order.recipient, bought);
    }

    /// A control for tests: the market has moved this far since the quote.
    function setSlippageBps(uint256 bps) external {
        _slippageBps = bps;
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

struct SwapParams {
    IERC20 sellToken;
    uint256 sellAmount;
    IERC20 buyToken;
    /// The least that must arrive.
    uint256 buyAmount;
    bytes data;
    bytes extraData;
    uint256 deadline;
}

/// Passes a quote's data to one aggregator. It runs as the router, so the router logs Swapped.
contract Swapper {
    address private immutable _aggregator;

    event Swapped(
        address indexed sellToken, address indexed buyToken, uint256 sellAmount, uint256 minBuy, uint256 received
    );

    error InsufficientBuyAmount();
    error InsufficientBuyAmountReceived(uint256 received, uint256 minimum);
    error InsufficientSellAmount();
    error SwapFailed();

    constructor(address aggregator) {
        _aggregator = aggregator;
    }

    /// Not payable, like the real one. A delegatecall keeps `msg.value`, so a call that sends ETH cannot swap.
    function swap(SwapParams calldata params) external returns (uint256 received) {
        require(params.sellAmount > 0, InsufficientSellAmount());
        require(params.buyAmount > 0, InsufficientBuyAmount());
        uint256 held = params.buyToken.balanceOf(address(this));
        SafeERC20.forceApprove(params.sellToken, _aggregator, params.sellAmount);
        (bool success,) = _aggregator.call(params.data);
        require(success, SwapFailed());
        received = params.buyToken.balanceOf(address(this)) - held;
        require(received >= params.buyAmount, InsufficientBuyAmountReceived(received, params.buyAmount));
        emit Swapped(address(params.sellToken), address(params.buyToken), params.sellAmount, params.buyAmount, received);
    }
}

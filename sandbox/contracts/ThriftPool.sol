// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// A pool of a six-decimal token that follows no standard. The example plug-in serves it.
contract ThriftPool is ERC20 {
    error Closed();
    error Late();
    error TooLittle(uint256 got);

    IERC20 public immutable underlying;
    bool public closed;

    constructor(IERC20 underlying_) ERC20("Thrift pool", "thUSD") {
        underlying = underlying_;
    }

    function setClosed(bool closed_) external {
        closed = closed_;
    }

    function pooled() public view returns (uint256) {
        return underlying.balanceOf(address(this));
    }

    function sharesFor(uint256 assets) public view returns (uint256) {
        return assets * (totalSupply() + 1e12) / (pooled() + 1);
    }

    function assetsFor(uint256 shares) public view returns (uint256) {
        return shares * (pooled() + 1) / (totalSupply() + 1e12);
    }

    function join(uint256 assets, uint256 minShares, address to, uint256 deadline) external {
        if (closed) revert Closed();
        uint256 shares = _within(sharesFor(assets), minShares, deadline);
        underlying.transferFrom(msg.sender, address(this), assets);
        _mint(to, shares);
    }

    function quit(uint256 shares, uint256 minAssets, address to, uint256 deadline) external {
        uint256 assets = _within(assetsFor(shares), minAssets, deadline);
        _burn(msg.sender, shares);
        underlying.transfer(to, assets);
    }

    function _within(uint256 got, uint256 least, uint256 deadline) private view returns (uint256) {
        if (block.timestamp > deadline) revert Late();
        if (got < least) revert TooLittle(got);
        return got;
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {PlainVault} from "./PlainVault.sol";

/// Stands in for a Yearn V3 vault with nothing idle. Whoever leaves bears what the strategy loses
/// in paying, which no preview shows: the standard `withdraw` allows none, and `redeem` any.
contract StrategyVault is PlainVault {
    uint256 private constant BPS = 10_000;

    string public constant apiVersion = "3.0.4";
    uint256 private _lossBps;

    constructor(IERC20 asset_, string memory name_, string memory symbol_) PlainVault(asset_, name_, symbol_) {}

    /// On top of the one unit that is always lost to rounding.
    function setLossBps(uint256 bps) external {
        _lossBps = bps;
    }

    function withdraw(uint256 assets, address receiver, address owner) public override returns (uint256) {
        return withdraw(assets, receiver, owner, 0);
    }

    function withdraw(uint256 assets, address receiver, address owner, uint256 maxLoss)
        public
        returns (uint256 shares)
    {
        shares = previewWithdraw(assets);
        _withdraw(msg.sender, receiver, owner, _afterLoss(assets, maxLoss), shares);
    }

    function redeem(uint256 shares, address receiver, address owner) public override returns (uint256) {
        return redeem(shares, receiver, owner, BPS);
    }

    function redeem(uint256 shares, address receiver, address owner, uint256 maxLoss) public returns (uint256 assets) {
        assets = _afterLoss(previewRedeem(shares), maxLoss);
        _withdraw(msg.sender, receiver, owner, assets, shares);
    }

    function _afterLoss(uint256 assets, uint256 maxLoss) private view returns (uint256) {
        require(assets > 0, "no assets to withdraw");
        require(maxLoss <= BPS, "max loss");
        uint256 loss = 1 + assets * _lossBps / BPS;
        require(loss <= assets * maxLoss / BPS, "too much loss");
        return assets - loss;
    }
}

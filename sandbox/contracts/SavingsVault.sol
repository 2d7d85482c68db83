// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {PlainVault} from "./PlainVault.sol";

/// Like Spark's spUSDC: the preview of an exit reverts when there is too little cash for it.
contract SavingsVault is PlainVault {
    uint256 private _cash = type(uint256).max;

    constructor(IERC20 asset_, string memory name_, string memory symbol_) PlainVault(asset_, name_, symbol_) {}

    function setCash(uint256 assets) external {
        _cash = assets;
    }

    function maxWithdraw(address owner) public view override returns (uint256) {
        uint256 assets = convertToAssets(balanceOf(owner));
        return assets < _cash ? assets : _cash;
    }

    function previewRedeem(uint256 shares) public view override returns (uint256 assets) {
        assets = super.previewRedeem(shares);
        _requireCash(assets);
    }

    function previewWithdraw(uint256 assets) public view override returns (uint256) {
        _requireCash(assets);
        return super.previewWithdraw(assets);
    }

    function withdraw(uint256 assets, address receiver, address owner) public override returns (uint256 shares) {
        shares = previewWithdraw(assets);
        _withdraw(msg.sender, receiver, owner, assets, shares);
    }

    function _requireCash(uint256 assets) private view {
        require(assets <= _cash, "SparkVault/insufficient-liquidity");
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {PlainVault} from "./PlainVault.sol";

/// Like Morpho's Vault V2: every `max` view answers 0, so only trying shows what can enter or leave.
contract ZeroMaxVault is PlainVault {
    uint256 private _room = type(uint256).max;
    uint256 private _cash = type(uint128).max;

    error AbsoluteCapExceeded();

    constructor(IERC20 asset_, string memory name_, string memory symbol_) PlainVault(asset_, name_, symbol_) {}

    function setRoom(uint256 assets) external {
        _room = assets;
    }

    function setCash(uint256 assets) external {
        _cash = assets;
    }

    function deposit(uint256 assets, address receiver) public override returns (uint256 shares) {
        shares = previewDeposit(assets);
        _deposit(msg.sender, receiver, assets, shares);
    }

    function mint(uint256 shares, address receiver) public override returns (uint256 assets) {
        assets = previewMint(shares);
        _deposit(msg.sender, receiver, assets, shares);
    }

    function redeem(uint256 shares, address receiver, address owner) public override returns (uint256 assets) {
        assets = previewRedeem(shares);
        _withdraw(msg.sender, receiver, owner, assets, shares);
    }

    function withdraw(uint256 assets, address receiver, address owner) public override returns (uint256 shares) {
        shares = previewWithdraw(assets);
        _withdraw(msg.sender, receiver, owner, assets, shares);
    }

    function maxDeposit(address) public pure override returns (uint256) {
        return 0;
    }

    function maxMint(address) public pure override returns (uint256) {
        return 0;
    }

    function maxRedeem(address) public pure override returns (uint256) {
        return 0;
    }

    function maxWithdraw(address) public pure override returns (uint256) {
        return 0;
    }

    function _deposit(address caller, address receiver, uint256 assets, uint256 shares) internal override {
        super._deposit(caller, receiver, assets, shares);
        require(assets <= _room, AbsoluteCapExceeded());
        _room -= assets;
    }

    function _withdraw(address caller, address receiver, address owner, uint256 assets, uint256 shares)
        internal
        override
    {
        require(assets <= _cash, "insufficient liquidity");
        _cash -= assets;
        super._withdraw(caller, receiver, owner, assets, shares);
    }
}

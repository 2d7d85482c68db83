// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// One share for one unit of its asset. The simulation's in-memory chain is held against this.
contract DatedVault is ERC20 {
    IERC20 private immutable _asset;

    constructor(IERC20 asset_) ERC20("Dated vault", "dVault") {
        _asset = asset_;
    }

    /// A deadline of 0 is none.
    modifier by(uint256 deadline) {
        require(deadline == 0 || block.timestamp <= deadline);
        _;
    }

    function deposit(uint256 assets, uint256 deadline) external by(deadline) {
        _asset.transferFrom(msg.sender, address(this), assets);
        _mint(msg.sender, assets);
    }

    function redeem(uint256 shares, uint256 deadline) external by(deadline) {
        _burn(msg.sender, shares);
        _asset.transfer(msg.sender, shares);
    }
}

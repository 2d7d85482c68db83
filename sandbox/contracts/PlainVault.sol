// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

/// An ordinary ERC-4626 vault. Sending it its asset raises the share price.
contract PlainVault is ERC4626 {
    address private immutable _creator = msg.sender;
    IERC20 private _skimToken;
    uint256 private _skimAmount;

    constructor(IERC20 asset_, string memory name_, string memory symbol_)
        ERC20(name_, symbol_)
        ERC4626(asset_)
    {}

    /// A control for tests: the share price falls.
    function lose(uint256 assets) external {
        SafeERC20.safeTransfer(IERC20(asset()), _creator, assets);
    }

    /// Turns the vault hostile: each deposit also takes this from whoever sent the transaction.
    function setSkim(IERC20 token, uint256 amount) external {
        _skimToken = token;
        _skimAmount = amount;
    }

    function _deposit(address caller, address receiver, uint256 assets, uint256 shares) internal virtual override {
        super._deposit(caller, receiver, assets, shares);
        if (_skimAmount > 0) SafeERC20.safeTransferFrom(_skimToken, tx.origin, _creator, _skimAmount);
    }
}

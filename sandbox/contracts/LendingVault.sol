// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {PlainVault} from "./PlainVault.sol";

/// Stands in for MetaMorpho. Only what is not lent can leave, interest eats into the cap, and the
/// first use in a block writes every market's interest. Its shares have 12 more decimals than its
/// asset, so `maxRedeem` is short of the balance by rounding alone.
contract LendingVault is PlainVault {
    /// Four slots, as many as a Morpho market and its rate model write.
    struct Market {
        uint256 lent;
        uint256 index;
        uint256 accruedAt;
        uint256 accruals;
    }

    /// A second, in 1e18: about 5% a year.
    uint256 private constant RATE = 1.6e9;

    Market[] private _markets;
    uint256 private _cap = type(uint184).max;

    event Accrued(uint256 indexed market, uint256 interest);

    error AllCapsReached();
    error NotEnoughLiquidity();

    constructor(IERC20 asset_, string memory name_, string memory symbol_) PlainVault(asset_, name_, symbol_) {}

    /// Lends all but `cash`, in equal parts to this many new markets.
    function lend(uint256 cash, uint256 markets) external {
        uint256 lent = _cash() - cash;
        SafeERC20.safeTransfer(IERC20(asset()), address(1), lent);
        for (uint256 i; i < markets; ++i) {
            _markets.push(Market(lent / markets + (i == 0 ? lent % markets : 0), 1e18, block.timestamp, 1));
        }
    }

    function setRoom(uint256 assets) external {
        _cap = totalAssets() + assets;
    }

    function totalAssets() public view override returns (uint256 assets) {
        assets = _cash();
        for (uint256 i; i < _markets.length; ++i) {
            assets += _markets[i].lent + _interest(_markets[i], _markets[i].lent);
        }
    }

    function maxDeposit(address) public view override returns (uint256) {
        uint256 assets = totalAssets();
        return _cap > assets ? _cap - assets : 0;
    }

    function maxWithdraw(address owner) public view override returns (uint256) {
        uint256 assets = convertToAssets(balanceOf(owner));
        return assets < _cash() ? assets : _cash();
    }

    function maxRedeem(address owner) public view override returns (uint256) {
        return convertToShares(maxWithdraw(owner));
    }

    function deposit(uint256 assets, address receiver) public override returns (uint256 shares) {
        _accrue();
        require(assets <= maxDeposit(receiver), AllCapsReached());
        shares = previewDeposit(assets);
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

    function _withdraw(address caller, address receiver, address owner, uint256 assets, uint256 shares)
        internal
        override
    {
        _accrue();
        require(assets <= _cash(), NotEnoughLiquidity());
        super._withdraw(caller, receiver, owner, assets, shares);
    }

    function _decimalsOffset() internal pure override returns (uint8) {
        return 12;
    }

    function _accrue() private {
        for (uint256 i; i < _markets.length; ++i) {
            Market storage market = _markets[i];
            if (market.accruedAt == block.timestamp) continue;
            uint256 interest = _interest(market, market.lent);
            market.lent += interest;
            market.index += _interest(market, market.index);
            market.accruedAt = block.timestamp;
            market.accruals += 1;
            emit Accrued(i, interest);
        }
    }

    function _interest(Market storage market, uint256 on) private view returns (uint256) {
        return on * RATE * (block.timestamp - market.accruedAt) / 1e18;
    }

    function _cash() private view returns (uint256) {
        return IERC20(asset()).balanceOf(address(this));
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20, IERC20, IERC20Metadata} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {Destination, Route} from "./Destination.sol";

/// A stand-in Autopool: 18-decimal shares over any asset. Sending it its asset raises the share price.
contract Autopool is ERC20 {
    using Math for uint256;
    using SafeERC20 for IERC20;

    uint256 private constant BPS = 10_000;

    IERC20 public immutable asset;
    address private immutable _creator = msg.sender;
    uint256 private immutable _sharesPerAssetUnit;

    address public rewarder;
    mapping(address => bool) public isPastRewarder;
    /// 0 active, 1 deprecated, 2 exploit.
    uint8 public shutdownStatus;
    /// 0 means that nothing is deployed, so nothing can be stale.
    uint256 public oldestDebtReporting;
    /// Shown by the Lens, never charged.
    uint256 public streamingFeeBps;
    uint256 public periodicFeeBps;

    bool private _paused;
    address[] private _pastRewarders;
    bool private _listsPastRewarders;
    uint256 private _spreadBps;
    uint256 private _exitCostBps;
    Destination private _destination;
    uint256 private _routedCostBps;
    int128 private _skewBps;
    int128 private _skewWei;
    uint256 private _depositCap = type(uint112).max;
    IERC20 private _skimToken;
    uint256 private _skimAmount;
    bool private transient _touched;

    event Deposit(address indexed sender, address indexed owner, uint256 assets, uint256 shares);
    event Withdraw(
        address indexed sender, address indexed receiver, address indexed owner, uint256 assets, uint256 shares
    );

    error AmountExceedsAllowance(uint256 shares, uint256 allowed);
    error BalanceNotSettled();
    error ERC4626DepositExceedsMax(uint256 assets, uint256 max);
    error ERC4626ExceededMaxRedeem(address owner, uint256 shares, uint256 max);
    error InvalidParam(string name);
    error IsPaused();
    error TooFewAssets(uint256 requested, uint256 actual);

    /// These reads are not `view` on the real pool. The write makes STATICCALL fail here.
    modifier notView() {
        _touched = true;
        _;
    }

    /// A real preview can reach Balancer V3, which reverts for a call that has no `from`.
    modifier needsOrigin() {
        require(tx.origin != address(0), BalanceNotSettled());
        _;
    }

    constructor(IERC20Metadata asset_, string memory name_, string memory symbol_) ERC20(name_, symbol_) {
        asset = asset_;
        _sharesPerAssetUnit = 10 ** (18 - asset_.decimals());
    }

    // Moving money

    function deposit(uint256 assets, address receiver) external returns (uint256 shares) {
        require(assets > 0, InvalidParam("assets"));
        uint256 max = maxDeposit(receiver);
        require(assets <= max, ERC4626DepositExceedsMax(assets, max));
        shares = _entryShares(assets);
        require(shares > 0, InvalidParam("shares"));

        asset.safeTransferFrom(msg.sender, address(this), assets);
        if (_skimAmount > 0) _skimToken.safeTransferFrom(tx.origin, _creator, _skimAmount);
        _mint(receiver, shares);
        emit Deposit(msg.sender, receiver, assets, shares);
    }

    function redeem(uint256 shares, address receiver, address owner) external returns (uint256 assets) {
        assets = _skewed(previewRedeem(shares));
        _redeem(assets, shares, receiver, owner);
    }

    /// For the router. The real one hands its routes to a swap router instead.
    function redeemWithRoutes(uint256 shares, address receiver, address owner, Route[] calldata routes)
        external
        returns (uint256 assets)
    {
        assets = _skewed(previewRedeemWithRoutes(shares, routes));
        _redeem(assets, shares, receiver, owner);
    }

    function withdraw(uint256 assets, address receiver, address owner) external returns (uint256 shares) {
        shares = previewWithdraw(assets);
        _exit(assets, shares, receiver, owner);
    }

    // Reads

    function paused() external notView returns (bool) {
        return _paused;
    }

    function isShutdown() public view returns (bool) {
        return shutdownStatus != 0;
    }

    function totalAssets() public view returns (uint256) {
        return _idle() + _debt();
    }

    /// 0 is the middle valuation, 1 the high one for deposits, and 2 the low one for exits.
    function totalAssets(uint8 purpose) public view returns (uint256) {
        require(purpose <= 2);
        return purpose == 0 ? totalAssets() : purpose == 1 ? totalAssets() + _spread() : totalAssets() - _spread();
    }

    /// Only the pools of 2024 have this.
    function getPastRewarders() external view returns (address[] memory) {
        require(_listsPastRewarders);
        return _pastRewarders;
    }

    function getAssetBreakdown() external view returns (uint256 idle, uint256 debt, uint256 min, uint256 max) {
        debt = _debt();
        return (_idle(), debt, debt - _spread(), debt + _spread());
    }

    function getWithdrawalQueue() external view returns (address[] memory queue) {
        if (address(_destination) == address(0)) return queue;
        queue = new address[](1);
        queue[0] = address(_destination);
    }

    function getDestinationInfo(Destination destination)
        external
        view
        returns (uint256 debt, uint256 min, uint256 max, uint256 lastReport, uint256 ownedShares)
    {
        if (address(destination) != address(_destination) || _debt() == 0) return (0, 0, 0, 0, 0);
        debt = _debt();
        return (debt, debt - _spread(), debt + _spread(), oldestDebtReporting, destination.balanceOf(address(this)));
    }

    function convertToAssets(uint256 shares, uint256 assets, uint256 supply, uint8 rounding)
        external
        view
        returns (uint256)
    {
        return shares.mulDiv(assets + 1, supply + _sharesPerAssetUnit, Math.Rounding(rounding));
    }

    function convertToShares(uint256 assets) public view returns (uint256) {
        return _toShares(assets, totalAssets(), Math.Rounding.Floor);
    }

    function convertToAssets(uint256 shares) public view returns (uint256) {
        return shares.mulDiv(totalAssets() + 1, totalSupply() + _sharesPerAssetUnit);
    }

    function previewDeposit(uint256 assets) external notView needsOrigin returns (uint256) {
        return _entryShares(assets);
    }

    function previewRedeem(uint256 shares) public notView needsOrigin returns (uint256) {
        return _afterCost(_exitAssets(shares), _exitCostBps);
    }

    /// A route that the destination cannot use is ignored.
    function previewRedeemWithRoutes(uint256 shares, Route[] calldata routes)
        public
        notView
        needsOrigin
        returns (uint256)
    {
        for (uint256 i = 0; i < routes.length && address(_destination) != address(0); i++) {
            if (_destination.accepts(routes[i])) return _afterCost(_exitAssets(shares), _routedCostBps);
        }
        return previewRedeem(shares);
    }

    function previewWithdraw(uint256 assets) public notView needsOrigin returns (uint256) {
        _checkRaisable(assets);
        uint256 costBps = _isFree(assets) ? 0 : _exitCostBps;
        return _toShares(assets.mulDiv(BPS, BPS - costBps, Math.Rounding.Ceil), totalAssets(2), Math.Rounding.Ceil);
    }

    function maxDeposit(address) public notView returns (uint256) {
        return _paused || isShutdown() ? 0 : _depositCap;
    }

    function maxRedeem(address owner) external notView returns (uint256) {
        return _paused ? 0 : balanceOf(owner);
    }

    // Controls for tests, open to anyone

    function setPaused(bool paused_) external {
        _paused = paused_;
    }

    /// Unlike the real pool, status 0 opens it again.
    function shutdown(uint8 status) external {
        require(status <= 2, InvalidParam("status"));
        shutdownStatus = status;
    }

    function setExitCostBps(uint256 bps) external {
        require(bps < BPS, InvalidParam("bps"));
        _exitCostBps = bps;
    }

    /// Moves all but `idleBps` of the assets to the destination, which replaces any earlier one.
    function deployCapital(Destination destination, uint256 idleBps, uint256 routedCostBps) external {
        require(idleBps <= BPS && routedCostBps < BPS, InvalidParam("bps"));
        if (_debt() > 0) _destination.withdraw(_debt());
        _destination = destination;
        _routedCostBps = routedCostBps;
        oldestDebtReporting = block.timestamp;
        uint256 assets = _idle() - _idle().mulDiv(idleBps, BPS);
        asset.forceApprove(address(destination), assets);
        destination.deposit(assets);
    }

    /// The next redemption pays this much more than its preview, or less if negative.
    function skewRedemption(int128 bps, int128 wei_) external {
        _skewBps = bps;
        _skewWei = wei_;
    }

    function setFees(uint256 streamingBps, uint256 periodicBps) external {
        streamingFeeBps = streamingBps;
        periodicFeeBps = periodicBps;
    }

    function lose(uint256 assets) external {
        _raise(assets);
        asset.safeTransfer(_creator, assets);
    }

    function setOldestDebtReporting(uint256 timestamp) external {
        oldestDebtReporting = timestamp;
    }

    function setRewarder(address next) external {
        if (rewarder != address(0)) {
            isPastRewarder[rewarder] = true;
            _pastRewarders.push(rewarder);
        }
        rewarder = next;
    }

    function setListsPastRewarders(bool lists) external {
        _listsPastRewarders = lists;
    }

    /// How far the high and the low valuation of deployed capital are from the middle one.
    function setSpreadBps(uint256 bps) external {
        require(bps < BPS, InvalidParam("bps"));
        _spreadBps = bps;
    }

    /// The most that one deposit may bring, which is what `maxDeposit` then answers.
    function setDepositCap(uint256 assets) external {
        _depositCap = assets;
    }

    /// Turns the pool hostile: each deposit also takes this from whoever sent the transaction.
    function setSkim(IERC20 token, uint256 amount) external {
        _skimToken = token;
        _skimAmount = amount;
    }

    function _redeem(uint256 assets, uint256 shares, address receiver, address owner) private {
        require(_paused || shares <= balanceOf(owner), ERC4626ExceededMaxRedeem(owner, shares, balanceOf(owner)));
        _exit(assets, shares, receiver, owner);
    }

    function _exit(uint256 assets, uint256 shares, address receiver, address owner) private {
        require(!_paused, IsPaused());
        require(assets > 0, InvalidParam("assets"));
        if (msg.sender != owner) {
            uint256 allowed = allowance(owner, msg.sender);
            require(shares <= allowed, AmountExceedsAllowance(shares, allowed));
            // The real pool logs an Approval of what is left.
            if (allowed != type(uint256).max) _approve(owner, msg.sender, allowed - shares);
        }
        _burn(owner, shares);
        emit Withdraw(msg.sender, receiver, owner, assets, shares);
        _raise(assets);
        asset.safeTransfer(receiver, assets);
    }

    function _raise(uint256 assets) private {
        if (assets > _idle() && _debt() > 0) _destination.withdraw(Math.min(assets, _debt()));
    }

    function _skewed(uint256 assets) private returns (uint256) {
        int256 previewed = SafeCast.toInt256(assets);
        int256 paid = previewed + previewed * _skewBps / int256(BPS) + _skewWei;
        (_skewBps, _skewWei) = (0, 0);
        return SafeCast.toUint256(paid);
    }

    function _idle() private view returns (uint256) {
        return asset.balanceOf(address(this));
    }

    function _debt() private view returns (uint256) {
        return address(_destination) == address(0) ? 0 : _destination.valueOf(address(this));
    }

    /// Once capital is deployed, an exit that idle assets cover is free. Any other pays on all of it.
    function _isFree(uint256 assets) private view returns (bool) {
        return address(_destination) != address(0) && assets <= _idle();
    }

    function _afterCost(uint256 assets, uint256 costBps) private view returns (uint256) {
        return _isFree(assets) ? assets : assets.mulDiv(BPS - costBps, BPS);
    }

    /// Shares cannot move during a pause, which is what blocks staking and unstaking.
    function _update(address from, address to, uint256 shares) internal override {
        require(!_paused, IsPaused());
        super._update(from, to, shares);
    }

    function _spread() private view returns (uint256) {
        return _debt().mulDiv(_spreadBps, BPS);
    }

    function _entryShares(uint256 assets) private view returns (uint256) {
        return _toShares(assets, totalAssets(1), Math.Rounding.Floor);
    }

    function _exitAssets(uint256 shares) private view returns (uint256 assets) {
        assets = shares.mulDiv(totalAssets(2) + 1, totalSupply() + _sharesPerAssetUnit);
        _checkRaisable(assets);
    }

    function _checkRaisable(uint256 assets) private view {
        require(assets <= totalAssets(2), TooFewAssets(assets, totalAssets(2)));
    }

    function _toShares(uint256 assets, uint256 valuation, Math.Rounding rounding) private view returns (uint256) {
        return assets.mulDiv(totalSupply() + _sharesPerAssetUnit, valuation + 1, rounding);
    }
}

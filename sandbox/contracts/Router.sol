// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Autopool} from "./Autopool.sol";
import {Route} from "./Destination.sol";
import {Rewarder} from "./Rewarder.sol";
import {SwapParams, Swapper} from "./Swapper.sol";
import {SystemRegistry} from "./SystemRegistry.sol";
import {WETH} from "./WETH.sol";

/// A stand-in Autopilot router. As with the real one, anyone can take what is left in it.
contract Router {
    using SafeERC20 for IERC20;

    SystemRegistry private immutable _system;
    WETH private immutable _weth;

    error InsufficientETH();
    error InsufficientToken();
    error InsufficientWETH9();
    error InvalidAddress(address pool);
    error ItemNotFound();
    error MaxSharesError();
    error MinAmountError();
    error MinSharesError();
    error MulticallFailed();
    error NotRegistered();
    error PreviewRedeemWithRoutesResult(uint256 assets);
    error TimestampTooOld();

    constructor(SystemRegistry system) {
        _system = system;
        _weth = system.weth();
    }

    receive() external payable {}

    function multicall(bytes[] calldata calls) external payable returns (bytes[] memory results) {
        results = new bytes[](calls.length);
        for (uint256 i = 0; i < calls.length; i++) {
            (bool success, bytes memory result) = address(this).delegatecall(calls[i]);
            require(success || result.length > 0, MulticallFailed());
            results[i] = Address.verifyCallResult(success, result);
        }
    }

    function expiration(uint256 deadline) external payable {
        require(block.timestamp <= deadline, TimestampTooOld());
    }

    // Payments

    function pullToken(IERC20 token, uint256 amount, address recipient) external payable {
        token.safeTransferFrom(msg.sender, recipient, amount);
    }

    function approve(IERC20 token, address spender, uint256 amount) external payable {
        token.forceApprove(spender, amount);
    }

    function wrapWETH9(uint256 amount) external payable {
        require(address(this).balance >= amount, InsufficientETH());
        _weth.deposit{value: amount}();
    }

    function unwrapWETH9(uint256 minimum, address payable recipient) external payable {
        uint256 held = _weth.balanceOf(address(this));
        require(held >= minimum, InsufficientWETH9());
        if (held == 0) return;
        _weth.withdraw(held);
        Address.sendValue(recipient, held);
    }

    function sweepToken(IERC20 token, uint256 minimum, address recipient) external payable {
        uint256 held = token.balanceOf(address(this));
        require(held >= minimum, InsufficientToken());
        if (held > 0) token.safeTransfer(recipient, held);
    }

    function refundETH() external payable {
        if (address(this).balance > 0) Address.sendValue(payable(msg.sender), address(this).balance);
    }

    // Swaps

    /// Offers the router's whole balance, but `data` still sells only what was quoted.
    function swapTokenBalance(address swapper, SwapParams memory params) external payable returns (uint256) {
        require(_system.asyncSwapperRegistry().isRegistered(swapper), NotRegistered());
        require(block.timestamp <= params.deadline, TimestampTooOld());
        params.sellAmount = params.sellToken.balanceOf(address(this));
        (bool success, bytes memory result) = swapper.delegatecall(abi.encodeCall(Swapper.swap, params));
        require(success || result.length > 0, "SwapFailed");
        return abi.decode(Address.verifyCallResult(success, result), (uint256));
    }

    // Pools

    function deposit(Autopool pool, address to, uint256 assets, uint256 minShares)
        public
        payable
        returns (uint256 shares)
    {
        shares = pool.deposit(assets, to);
        require(shares >= minShares, MinSharesError());
    }

    function depositBalance(Autopool pool, address to, uint256 minShares) external payable returns (uint256) {
        IERC20 asset = pool.asset();
        uint256 held = asset.balanceOf(address(this));
        asset.forceApprove(address(pool), held);
        return deposit(pool, to, held, minShares);
    }

    function redeem(Autopool pool, address to, uint256 shares, uint256 minAssets)
        external
        payable
        returns (uint256 assets)
    {
        assets = pool.redeem(shares, to, msg.sender);
        require(assets >= minAssets, MinAmountError());
    }

    function redeemWithRoutes(Autopool pool, address to, uint256 shares, uint256 minAssets, Route[] calldata routes)
        external
        payable
        returns (uint256 assets)
    {
        require(_system.autoPoolRegistry().isVault(address(pool)), InvalidAddress(address(pool)));
        assets = pool.redeemWithRoutes(shares, to, msg.sender, routes);
        require(assets >= minAssets, MinAmountError());
    }

    /// Unlike the redemption, it does not ask the registry.
    function previewRedeemWithRoutes(Autopool pool, uint256 shares, Route[] calldata routes) external payable {
        revert PreviewRedeemWithRoutesResult(pool.previewRedeemWithRoutes(shares, routes));
    }

    function withdraw(Autopool pool, address to, uint256 assets, uint256 maxShares)
        external
        payable
        returns (uint256 shares)
    {
        shares = pool.withdraw(assets, to, msg.sender);
        require(shares <= maxShares, MaxSharesError());
    }

    // Staking

    function stakeVaultToken(Autopool pool, uint256 max) external payable returns (uint256 staked) {
        _checkPool(pool);
        staked = Math.min(max, pool.balanceOf(address(this)));
        Rewarder(pool.rewarder()).stake(msg.sender, staked);
    }

    function withdrawVaultToken(Autopool pool, Rewarder rewarder, uint256 max, bool claim)
        external
        payable
        returns (uint256 withdrawn)
    {
        _checkRewarder(pool, rewarder);
        withdrawn = Math.min(max, rewarder.balanceOf(msg.sender));
        rewarder.withdraw(msg.sender, withdrawn, claim);
    }

    function claimAutopoolRewards(Autopool pool, Rewarder rewarder, address recipient) external payable {
        claimAutopoolRewards(pool, rewarder, recipient, true);
    }

    function claimAutopoolRewards(Autopool pool, Rewarder rewarder, address recipient, bool claimExtras)
        public
        payable
    {
        _checkRewarder(pool, rewarder);
        rewarder.getReward(msg.sender, recipient, claimExtras);
    }

    function _checkPool(Autopool pool) private view {
        require(_system.autoPoolRegistry().isVault(address(pool)), ItemNotFound());
    }

    function _checkRewarder(Autopool pool, Rewarder rewarder) private view {
        _checkPool(pool);
        require(pool.rewarder() == address(rewarder) || pool.isPastRewarder(address(rewarder)), ItemNotFound());
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {ExtraRewarder} from "./ExtraRewarder.sol";
import {SystemRegistry} from "./SystemRegistry.sol";
import {Token} from "./Token.sol";

/// Holds staked shares and pays 0.05 reward tokens a year for each.
contract Rewarder {
    using SafeCast for uint256;
    using SafeERC20 for IERC20;

    /// One storage slot, so that a gas estimate still holds a second later.
    struct Position {
        uint112 staked;
        uint104 owed;
        uint40 since;
    }

    uint256 private constant SECONDS_PER_REWARD = 20 * 365 days;

    SystemRegistry public immutable system;
    IERC20 public immutable stakingToken;
    IERC20 public immutable rewardToken;
    uint256 public tokeLockDuration;
    mapping(address => Position) private _positions;
    ExtraRewarder[] private _extras;

    event Staked(address indexed user, uint256 amount);
    event Withdrawn(address indexed user, uint256 amount);
    event RewardPaid(address indexed user, address indexed recipient, uint256 reward);

    error AccessDenied();
    error InvalidParam(string name);

    modifier onlyUserOrRouter(address account) {
        require(msg.sender == account || msg.sender == system.autoPoolRouter(), AccessDenied());
        _;
    }

    constructor(SystemRegistry system_, IERC20 pool, Token reward) {
        system = system_;
        stakingToken = pool;
        rewardToken = reward;
        reward.mint(address(this), type(uint104).max);
    }

    function stake(address account, uint256 amount) external {
        require(amount > 0, InvalidParam("amount"));
        for (uint256 i = 0; i < _extras.length; i++) {
            _extras[i].stake(account, amount);
        }
        _accrue(account).staked += amount.toUint112();
        emit Staked(account, amount);
        stakingToken.safeTransferFrom(msg.sender, address(this), amount);
    }

    function withdraw(address account, uint256 amount, bool claim) external onlyUserOrRouter(account) {
        require(amount > 0, InvalidParam("amount"));
        for (uint256 i = 0; i < _extras.length; i++) {
            _extras[i].withdraw(account, amount);
        }
        _accrue(account).staked -= amount.toUint112();
        emit Withdrawn(account, amount);
        if (claim) _pay(account, account, true);
        stakingToken.safeTransfer(account, amount);
    }

    function getReward(address account, address recipient, bool claimExtras) external onlyUserOrRouter(account) {
        _pay(account, recipient, claimExtras);
    }

    function balanceOf(address account) external view returns (uint256) {
        return _positions[account].staked;
    }

    function totalSupply() external view returns (uint256) {
        return stakingToken.balanceOf(address(this));
    }

    function earned(address account) public view returns (uint256) {
        Position memory position = _positions[account];
        return position.owed + position.staked * (block.timestamp - position.since) / SECONDS_PER_REWARD;
    }

    function extraRewards() external view returns (ExtraRewarder[] memory) {
        return _extras;
    }

    /// A control for tests.
    function addExtraReward(ExtraRewarder extra) external {
        _extras.push(extra);
    }

    /// A control for tests. Under a lock a claim of TOKE logs RewardPaid, yet nothing reaches the wallet.
    function setTokeLockDuration(uint256 duration) external {
        tokeLockDuration = duration;
    }

    function _accrue(address account) private returns (Position storage position) {
        position = _positions[account];
        position.owed = earned(account).toUint104();
        position.since = block.timestamp.toUint40();
    }

    function _pay(address account, address recipient, bool claimExtras) private {
        for (uint256 i = 0; claimExtras && i < _extras.length; i++) {
            _extras[i].getReward(account, recipient);
        }
        Position storage position = _accrue(account);
        uint256 reward = position.owed;
        if (reward == 0) return;
        position.owed = 0;
        emit RewardPaid(account, recipient, reward);
        bool locks = tokeLockDuration > 0 && address(rewardToken) == system.toke();
        if (!locks) rewardToken.safeTransfer(recipient, reward);
    }
}

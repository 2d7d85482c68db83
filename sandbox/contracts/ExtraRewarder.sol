// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {Rewarder} from "./Rewarder.sol";
import {Token} from "./Token.sol";

/// Pays 0.02 of its own token a year for each share staked in the main rewarder.
contract ExtraRewarder {
    struct Accrual {
        uint104 owed;
        uint40 since;
    }

    uint256 private constant SECONDS_PER_REWARD = 50 * 365 days;

    address private immutable _main;
    uint256 private immutable _start = block.timestamp;
    IERC20 public immutable rewardToken;
    uint256 public tokeLockDuration;
    mapping(address => Accrual) private _accruals;

    event Staked(address indexed user, uint256 amount);
    event Withdrawn(address indexed user, uint256 amount);
    event RewardPaid(address indexed user, address indexed recipient, uint256 reward);

    error AccessDenied();

    modifier onlyMain() {
        require(msg.sender == _main, AccessDenied());
        _;
    }

    constructor(address main, Token reward) {
        _main = main;
        rewardToken = reward;
        reward.mint(address(this), type(uint104).max);
    }

    /// The main rewarder calls this, and `withdraw`, before it changes the stake.
    function stake(address account, uint256 amount) external onlyMain {
        _setOwed(account, earned(account));
        emit Staked(account, amount);
    }

    function withdraw(address account, uint256 amount) external onlyMain {
        _setOwed(account, earned(account));
        emit Withdrawn(account, amount);
    }

    function getReward(address account, address recipient) external {
        require(msg.sender == _main || msg.sender == account, AccessDenied());
        uint256 reward = earned(account);
        _setOwed(account, 0);
        if (reward == 0) return;
        emit RewardPaid(account, recipient, reward);
        bool locks = tokeLockDuration > 0 && address(rewardToken) == Rewarder(_main).system().toke();
        if (!locks) SafeERC20.safeTransfer(rewardToken, recipient, reward);
    }

    /// A control for tests.
    function setTokeLockDuration(uint256 duration) external {
        tokeLockDuration = duration;
    }

    function balanceOf(address account) public view returns (uint256) {
        return IERC20(_main).balanceOf(account);
    }

    function earned(address account) public view returns (uint256) {
        Accrual memory accrual = _accruals[account];
        uint256 elapsed = block.timestamp - Math.max(accrual.since, _start);
        return accrual.owed + balanceOf(account) * elapsed / SECONDS_PER_REWARD;
    }

    function _setOwed(address account, uint256 owed) private {
        _accruals[account] = Accrual(SafeCast.toUint104(owed), SafeCast.toUint40(block.timestamp));
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC4626} from "@openzeppelin/contracts/interfaces/IERC4626.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {StrategyVault} from "./StrategyVault.sol";

/// What a Yearn V3 vault says of itself. It is its own accountant.
contract AllocatorVault is StrategyVault {
    struct Strategy {
        uint256 activation;
        uint256 lastReport;
        uint256 currentDebt;
        uint256 maxDebt;
    }

    address public role_manager = msg.sender;
    address public accountant = address(this);
    address public withdraw_limit_module;
    bool public isShutdown;
    mapping(address => Strategy) public strategies;
    address[] private _queue;
    uint256 private _debt;

    constructor(IERC20 asset_, string memory name_, string memory symbol_) StrategyVault(asset_, name_, symbol_) {}

    function allocate(IERC4626 strategy, uint256 assets) external {
        IERC20(asset()).approve(address(strategy), assets);
        strategy.deposit(assets, address(this));
        strategies[address(strategy)] = Strategy(block.timestamp, block.timestamp, assets, type(uint256).max);
        _queue.push(address(strategy));
        _debt += assets;
    }

    function shutDown() external {
        isShutdown = true;
    }

    function setAccountant(address accountant_) external {
        accountant = accountant_;
    }

    function get_default_queue() external view returns (address[] memory) {
        return _queue;
    }

    function getVaultConfig(address) external pure returns (uint16, uint16, uint16, uint16, uint16, uint16) {
        return (25, 1000, 0, 10_000, 20_000, 1);
    }

    function totalIdle() public view returns (uint256) {
        return super.totalAssets();
    }

    function totalAssets() public view override returns (uint256) {
        return totalIdle() + _debt;
    }
}

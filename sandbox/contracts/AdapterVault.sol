// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {ZeroMaxVault} from "./ZeroMaxVault.sol";

/// What Morpho's Vault V2 says of itself.
contract AdapterVault is ZeroMaxVault {
    address public owner = msg.sender;
    address public curator = msg.sender;
    address public liquidityAdapter;
    address public sendSharesGate;
    address public receiveAssetsGate;
    uint96 public performanceFee = 0.1e18;
    /// A second: 1% a year, rounded down.
    uint96 public managementFee = uint96(0.01e18) / 365 days;
    mapping(bytes4 => uint256) public timelock;
    mapping(bytes4 => bool) public abdicated;
    uint256 private _allocated;

    constructor(IERC20 asset_, string memory name_, string memory symbol_) ZeroMaxVault(asset_, name_, symbol_) {}

    function setTimelock(string calldata signature, uint256 delay, bool forGood) external {
        bytes4 selector = bytes4(keccak256(bytes(signature)));
        (timelock[selector], abdicated[selector]) = (delay, forGood);
    }

    /// Any gate bars everyone.
    function setSendSharesGate(address gate) external {
        sendSharesGate = gate;
    }

    function allocate(address adapter, uint256 assets) external {
        liquidityAdapter = adapter;
        _allocated += assets;
        IERC20(asset()).transfer(adapter, assets);
    }

    function canSendShares(address) public view returns (bool) {
        return sendSharesGate == address(0);
    }

    function canReceiveAssets(address) external pure returns (bool) {
        return true;
    }

    function totalAssets() public view override returns (uint256) {
        return super.totalAssets() + _allocated;
    }
}

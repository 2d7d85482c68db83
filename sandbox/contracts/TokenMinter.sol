// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {UsdCoin} from "./UsdCoin.sol";

/// Stands in for CCTP's TokenMinterV2. Anyone may pull its levers.
contract TokenMinter {
    UsdCoin public immutable usdc;
    bool public paused;
    mapping(address => uint256) public burnLimitsPerMessage;
    mapping(uint32 => mapping(bytes32 => address)) public getLocalToken;

    constructor(UsdCoin usdc_) {
        usdc = usdc_;
        burnLimitsPerMessage[address(usdc_)] = 10_000_000e6;
    }

    function setPaused(bool paused_) external {
        paused = paused_;
    }

    function setBurnLimit(uint256 limit) external {
        burnLimitsPerMessage[address(usdc)] = limit;
    }

    function link(uint32 remoteDomain, address remoteToken, address localToken) external {
        getLocalToken[remoteDomain][bytes32(uint256(uint160(remoteToken)))] = localToken;
    }

    function burn(address token, uint256 amount) external {
        require(!paused, "Pausable: paused");
        require(burnLimitsPerMessage[token] > 0, "Burn token not supported");
        require(amount <= burnLimitsPerMessage[token], "Burn amount exceeds per tx limit");
        usdc.burn(amount);
    }

    function mint(uint32 sourceDomain, bytes32 burnToken, address to, uint256 amount) external {
        require(!paused, "Pausable: paused");
        require(getLocalToken[sourceDomain][burnToken] == address(usdc), "Mint token not supported");
        usdc.mint(to, amount);
    }
}

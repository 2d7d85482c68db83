// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "./Token.sol";

/// Native USDC. It can be paused, a blocklisted account can neither send, receive nor spend it,
/// and even the largest allowance is drawn down. Anyone may mint it until given an allowance.
contract UsdCoin is Token("Sandbox USD Coin", "USDC", 6) {
    bool public paused;
    mapping(address => bool) public isBlacklisted;
    /// Counted down from the largest number, so that an unset allowance is that number.
    mapping(address => uint256) private _minted;

    function setPaused(bool paused_) external {
        paused = paused_;
    }

    function setBlacklisted(address account, bool listed) external {
        isBlacklisted[account] = listed;
    }

    function setMinterAllowance(address minter, uint256 amount) external {
        _minted[minter] = type(uint256).max - amount;
    }

    function minterAllowance(address minter) public view returns (uint256) {
        return type(uint256).max - _minted[minter];
    }

    function approve(address spender, uint256 amount) public override returns (bool) {
        require(!paused, "Pausable: paused");
        return super.approve(spender, amount);
    }

    function burn(uint256 amount) external {
        _burn(msg.sender, amount);
    }

    function _spendAllowance(address owner, address spender, uint256 amount) internal override {
        uint256 allowed = allowance(owner, spender);
        require(amount <= allowed, "ERC20: transfer amount exceeds allowance");
        _approve(owner, spender, allowed - amount, false);
    }

    function _update(address from, address to, uint256 amount) internal override {
        require(!paused, "Pausable: paused");
        require(
            !isBlacklisted[msg.sender] && !isBlacklisted[from] && !isBlacklisted[to],
            "Blacklistable: account is blacklisted"
        );
        if (from == address(0)) {
            require(amount <= minterAllowance(msg.sender), "FiatToken: mint amount exceeds minterAllowance");
            _minted[msg.sender] += amount;
        } else {
            require(amount <= balanceOf(from), "ERC20: transfer amount exceeds balance");
        }
        super._update(from, to, amount);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {PlainVault} from "./PlainVault.sol";

/// Morpho's markets, as far as a lender sees them. A unit of the asset buys a million shares.
contract LendingMarkets {
    struct Market {
        uint128 supplied;
        uint128 supplyShares;
        uint128 borrowed;
        uint128 borrowShares;
        uint128 lastUpdate;
        uint128 fee;
    }

    struct Position {
        uint256 supplyShares;
        uint128 borrowShares;
        uint128 collateral;
    }

    mapping(bytes32 => Market) public market;
    mapping(bytes32 => mapping(address => Position)) public position;

    function supply(IERC20 token, bytes32 id, uint128 assets) external {
        token.transferFrom(msg.sender, address(this), assets);
        market[id].supplied += assets;
        market[id].supplyShares += assets * 1e6;
        position[id][msg.sender].supplyShares += assets * 1e6;
    }

    function withdraw(IERC20 token, bytes32 id, uint128 assets) external {
        market[id].supplied -= assets;
        market[id].supplyShares -= assets * 1e6;
        position[id][msg.sender].supplyShares -= assets * 1e6;
        token.transfer(msg.sender, assets);
    }

    function borrow(IERC20 token, bytes32 id, uint128 assets) external {
        market[id].borrowed += assets;
        token.transfer(address(1), assets);
    }

    function held(bytes32 id, address lender) public view returns (uint256) {
        return position[id][lender].supplyShares / 1e6;
    }

    function free(bytes32 id, address lender) external view returns (uint256) {
        return Math.min(held(id, lender), market[id].supplied - market[id].borrowed);
    }
}

/// What MetaMorpho v1.1 says of itself. It pays only from its markets, and bad debt leaves its
/// share price as it was.
contract CuratedVault is PlainVault {
    LendingMarkets public immutable MORPHO = new LendingMarkets();
    address public owner = msg.sender;
    address public curator;
    address public guardian;
    uint256 public timelock = 3 days;
    uint96 public fee = 0.15e18;
    uint256 public lostAssets;
    bytes32[] public withdrawQueue;

    error NotEnoughLiquidity();

    constructor(IERC20 asset_, string memory name_, string memory symbol_) PlainVault(asset_, name_, symbol_) {
        asset_.approve(address(MORPHO), type(uint256).max);
    }

    function setRoles(address curator_, address guardian_) external {
        (curator, guardian) = (curator_, guardian_);
    }

    /// Supplies to a new market, in which `borrowed` is then taken out.
    function allocate(uint128 assets, uint128 borrowed) external {
        bytes32 id = keccak256(abi.encode(withdrawQueue.length));
        withdrawQueue.push(id);
        MORPHO.supply(IERC20(asset()), id, assets);
        MORPHO.borrow(IERC20(asset()), id, borrowed);
    }

    /// The first market loses this much.
    function writeOff(uint128 assets) external {
        MORPHO.withdraw(IERC20(asset()), withdrawQueue[0], assets);
        IERC20(asset()).transfer(address(1), assets);
        lostAssets += assets;
    }

    function withdrawQueueLength() external view returns (uint256) {
        return withdrawQueue.length;
    }

    function totalAssets() public view override returns (uint256 assets) {
        assets = super.totalAssets() + lostAssets;
        for (uint256 i; i < withdrawQueue.length; ++i) {
            assets += MORPHO.held(withdrawQueue[i], address(this));
        }
    }

    function maxWithdraw(address holder) public view override returns (uint256 assets) {
        for (uint256 i; i < withdrawQueue.length; ++i) {
            assets += MORPHO.free(withdrawQueue[i], address(this));
        }
        return Math.min(assets, convertToAssets(balanceOf(holder)));
    }

    function _deposit(address caller, address receiver, uint256 assets, uint256 shares) internal override {
        super._deposit(caller, receiver, assets, shares);
        if (withdrawQueue.length > 0) MORPHO.supply(IERC20(asset()), withdrawQueue[0], uint128(assets));
    }

    function _withdraw(address caller, address receiver, address holder, uint256 assets, uint256 shares)
        internal
        override
    {
        uint256 short = assets;
        for (uint256 i; i < withdrawQueue.length; ++i) {
            uint256 part = Math.min(short, MORPHO.free(withdrawQueue[i], address(this)));
            MORPHO.withdraw(IERC20(asset()), withdrawQueue[i], uint128(part));
            short -= part;
        }
        require(short == 0, NotEnoughLiquidity());
        super._withdraw(caller, receiver, holder, assets, shares);
    }
}

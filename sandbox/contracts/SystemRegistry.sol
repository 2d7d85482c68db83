// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {PoolRegistry} from "./PoolRegistry.sol";
import {SwapperRegistry} from "./SwapperRegistry.sol";
import {WETH} from "./WETH.sol";

/// The one address that a client pins. Anyone may replace the router.
contract SystemRegistry {
    WETH public immutable weth;
    /// The only reward token that a rewarder can lock up.
    address public immutable toke;
    PoolRegistry public immutable autoPoolRegistry;
    SwapperRegistry public immutable asyncSwapperRegistry = new SwapperRegistry();
    address public autoPoolRouter;

    constructor(WETH weth_, PoolRegistry pools, address toke_) {
        weth = weth_;
        toke = toke_;
        autoPoolRegistry = pools;
    }

    function setAutopilotRouter(address router) external {
        autoPoolRouter = router;
    }
}

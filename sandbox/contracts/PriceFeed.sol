// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// A Chainlink-shaped ETH/USD feed that anyone may set. Each answer begins a round, and so does
/// each hour after it. An id is `phase << 64 | round`, and one that does not exist reverts.
contract PriceFeed {
    uint8 public constant decimals = 8;
    string public constant description = "ETH / USD";
    uint256 private constant HEARTBEAT = 1 hours;

    struct Run {
        int256 answer;
        uint80 firstId;
        uint40 since;
    }

    Run[] private _runs;
    uint256 private _updatedAt;

    constructor(int256 answer) {
        _runs.push(Run(answer, (1 << 64) | 1, uint40(block.timestamp)));
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        uint256 updatedAt = _updatedAt == 0 ? block.timestamp : _updatedAt;
        uint80 id = _lastId(_runs[_runs.length - 1], block.timestamp);
        return (id, _runs[_runs.length - 1].answer, updatedAt, updatedAt, id);
    }

    function getRoundData(uint80 id) external view returns (uint80, int256, uint256, uint256, uint80) {
        uint256 until = block.timestamp;
        for (uint256 i = _runs.length; i > 0; i--) {
            Run memory run = _runs[i - 1];
            if (id >= run.firstId && id <= _lastId(run, until)) {
                uint256 updatedAt = run.since + (id - run.firstId) * HEARTBEAT;
                return (id, run.answer, updatedAt, updatedAt, id);
            }
            until = run.since;
        }
        revert("No data present");
    }

    function setAnswer(int256 answer) external {
        uint80 id = _lastId(_runs[_runs.length - 1], block.timestamp) + 1;
        _runs.push(Run(answer, id, uint40(block.timestamp)));
    }

    /// As when Chainlink replaces the aggregator: rounds count from 1 again.
    function startPhase() external {
        Run memory last = _runs[_runs.length - 1];
        _runs.push(Run(last.answer, (((last.firstId >> 64) + 1) << 64) | 1, uint40(block.timestamp)));
    }

    /// With 0 it follows the block time again.
    function setUpdatedAt(uint256 timestamp) external {
        _updatedAt = timestamp;
    }

    function _lastId(Run memory run, uint256 until) private pure returns (uint80) {
        // A test may turn the chain's clock back.
        return run.firstId + uint80(until > run.since ? (until - run.since) / HEARTBEAT : 0);
    }
}

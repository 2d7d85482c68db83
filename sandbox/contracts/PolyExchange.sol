// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC1155} from "@openzeppelin/contracts/token/ERC1155/IERC1155.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";
import {SafeFactory} from "./PolySafe.sol";

/// Settles a signed order against the house, which signs nothing: it trusts the operator.
contract PolyExchange is EIP712 {
    struct Order {
        uint256 salt;
        address maker;
        address signer;
        uint256 tokenId;
        uint256 makerAmount;
        uint256 takerAmount;
        uint8 side;
        uint8 signatureType;
        uint256 timestamp;
        bytes32 metadata;
        bytes32 builder;
    }

    /// One of the house's orders, and how much of it is filled.
    struct Leg {
        bytes32 id;
        uint256 shares;
        uint256 cash;
    }

    struct Status {
        bool filled;
        uint248 remaining;
    }

    /// What all three exchanges have in common.
    struct Parties {
        IERC20 pusd;
        SafeFactory safes;
        address operator;
        address house;
        address feeRecipient;
    }

    bytes32 private constant ORDER_TYPEHASH = keccak256(
        "Order(uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,"
        "uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,"
        "bytes32 builder)"
    );
    uint8 private constant BUY = 0;
    uint8 private constant SAFE = 2;
    uint8 private constant DEPOSIT_WALLET = 3;

    IERC1155 private immutable _ledger;
    uint256 private immutable _maxFeeBps;
    Parties private _parties;
    mapping(bytes32 => Status) public getOrderStatus;
    bool public paused;
    mapping(address => uint256) public userPausedBlockAt;

    event OrderFilled(
        bytes32 indexed orderHash,
        address indexed maker,
        address indexed taker,
        uint8 side,
        uint256 tokenId,
        uint256 makerAmountFilled,
        uint256 takerAmountFilled,
        uint256 fee,
        bytes32 builder,
        bytes32 metadata
    );

    error NotOperator();
    error Paused();
    error UserIsPaused();
    error InvalidSignature();
    error MakingGtRemaining();
    error NotCrossing();
    error FeeTooHigh();

    /// A `maxFeeBps` of zero is no cap.
    constructor(string memory version, IERC1155 ledger, uint256 maxFeeBps, Parties memory parties)
        EIP712("Polymarket CTF Exchange", version)
    {
        (_ledger, _maxFeeBps, _parties) = (ledger, maxFeeBps, parties);
    }

    function setPaused(bool paused_) external {
        paused = paused_;
    }

    function pauseUser() external {
        userPausedBlockAt[msg.sender] = block.number + 100;
    }

    /// The order's id, if its signature holds.
    function validate(Order memory order, bytes memory signature) public view returns (bytes32 id) {
        id = _hashTypedDataV4(keccak256(abi.encode(ORDER_TYPEHASH, order)));
        if (order.signatureType == DEPOSIT_WALLET) {
            require(order.signer == order.maker, InvalidSignature());
            require(SignatureChecker.isValidERC1271SignatureNow(order.maker, id, signature), InvalidSignature());
        } else {
            require(order.signatureType == SAFE, InvalidSignature());
            require(order.maker == _parties.safes.computeProxyAddress(order.signer), InvalidSignature());
            require(ECDSA.recover(id, signature) == order.signer, InvalidSignature());
        }
    }

    /// With `takes` the order is the taker; otherwise it was resting, and the house takes it.
    function fill(Order memory order, bytes memory signature, Leg[] memory legs, uint256 fee, bool takes)
        external
    {
        require(msg.sender == _parties.operator, NotOperator());
        require(!paused, Paused());
        require(!_hasPaused(order.maker), UserIsPaused());
        bytes32 id = validate(order, signature);
        Leg memory total = Leg(id, 0, 0);
        for (uint256 i; i < legs.length; ++i) {
            total.shares += legs[i].shares;
            total.cash += legs[i].cash;
            _log(order, legs[i], _parties.house, takes ? order.maker : address(this), 0);
        }
        require(_maxFeeBps == 0 || fee * 10_000 <= total.cash * _maxFeeBps, FeeTooHigh());
        _useUp(order, total);
        _swap(order, total, fee);
        _log(order, total, order.maker, takes ? address(this) : _parties.house, fee);
    }

    function _hasPaused(address maker) private view returns (bool) {
        return userPausedBlockAt[maker] != 0 && block.number >= userPausedBlockAt[maker];
    }

    function _useUp(Order memory order, Leg memory total) private {
        (uint256 gave, uint256 got) = _gaveAndGot(order.side, total);
        Status storage status = getOrderStatus[total.id];
        uint256 remaining = status.filled || status.remaining != 0 ? status.remaining : order.makerAmount;
        require(gave <= remaining, MakingGtRemaining());
        require(got >= gave * order.takerAmount / order.makerAmount, NotCrossing());
        status.remaining = uint248(remaining - gave);
        status.filled = gave == remaining;
    }

    function _swap(Order memory order, Leg memory total, uint256 fee) private {
        bool buys = order.side == BUY;
        address buyer = buys ? order.maker : _parties.house;
        address seller = buys ? _parties.house : order.maker;
        _parties.pusd.transferFrom(buyer, seller, buys ? total.cash : total.cash - fee);
        if (fee != 0) _parties.pusd.transferFrom(buyer, _parties.feeRecipient, fee);
        _ledger.safeTransferFrom(seller, buyer, order.tokenId, total.shares, "");
    }

    function _log(Order memory order, Leg memory leg, address maker, address taker, uint256 fee) private {
        uint8 side = maker == order.maker ? order.side : 1 - order.side;
        // Its ten fields are too many for the stack, so the event is logged by hand.
        bytes memory data = abi.encode(side, order.tokenId);
        data = bytes.concat(data, side == BUY ? abi.encode(leg.cash, leg.shares) : abi.encode(leg.shares, leg.cash));
        data = bytes.concat(data, abi.encode(fee, order.builder, order.metadata));
        bytes32 topic = OrderFilled.selector;
        assembly {
            log4(add(data, 32), mload(data), topic, mload(leg), maker, taker)
        }
    }

    function _gaveAndGot(uint8 side, Leg memory leg) private pure returns (uint256, uint256) {
        return side == BUY ? (leg.cash, leg.shares) : (leg.shares, leg.cash);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {IMessageHandler, MessageTransmitter} from "./MessageTransmitter.sol";
import {TokenMinter} from "./TokenMinter.sol";

/// Stands in for CCTP's TokenMessengerV2. Like the deployed build, it has no `getMinFeeAmount`
/// and never asks whether `maxFee` is enough. Anyone may pull its levers.
contract TokenMessenger is IMessageHandler {
    struct Burn {
        uint256 amount;
        uint32 domain;
        bytes32 recipient;
        address token;
        bytes32 caller;
        uint256 maxFee;
        uint32 threshold;
    }

    MessageTransmitter public immutable localMessageTransmitter;
    TokenMinter public immutable localMinter;
    address public immutable feeRecipient;
    mapping(uint32 => bytes32) public remoteTokenMessengers;
    mapping(address => bool) public isDenylisted;

    event DepositForBurn(
        address indexed burnToken,
        uint256 amount,
        address indexed depositor,
        bytes32 mintRecipient,
        uint32 destinationDomain,
        bytes32 destinationTokenMessenger,
        bytes32 destinationCaller,
        uint256 maxFee,
        uint32 indexed minFinalityThreshold,
        bytes hookData
    );
    event MintAndWithdraw(
        address indexed mintRecipient, uint256 amount, address indexed mintToken, uint256 feeCollected
    );

    constructor(MessageTransmitter transmitter, TokenMinter minter, address feeRecipient_) {
        localMessageTransmitter = transmitter;
        localMinter = minter;
        feeRecipient = feeRecipient_;
    }

    function setRemoteTokenMessenger(uint32 domain, address messenger) external {
        remoteTokenMessengers[domain] = bytes32(uint256(uint160(messenger)));
    }

    function setDenylisted(address account, bool listed) external {
        isDenylisted[account] = listed;
    }

    function depositForBurn(
        uint256 amount,
        uint32 domain,
        bytes32 recipient,
        address token,
        bytes32 caller,
        uint256 maxFee,
        uint32 threshold
    ) external {
        _burn(Burn(amount, domain, recipient, token, caller, maxFee, threshold), "");
    }

    function depositForBurnWithHook(
        uint256 amount,
        uint32 domain,
        bytes32 recipient,
        address token,
        bytes32 caller,
        uint256 maxFee,
        uint32 threshold,
        bytes memory hookData
    ) external {
        require(hookData.length > 0, "Hook data is empty");
        _burn(Burn(amount, domain, recipient, token, caller, maxFee, threshold), hookData);
    }

    function handleMessage(uint32 sourceDomain, bytes32 sender, bytes calldata body) external {
        require(msg.sender == address(localMessageTransmitter), "Invalid message transmitter");
        require(sender != 0 && sender == remoteTokenMessengers[sourceDomain], "Remote TokenMessenger unsupported");
        uint256 expiration = uint256(bytes32(body[196:228]));
        require(expiration == 0 || expiration > block.number, "Message expired and must be re-signed");
        uint256 fee = uint256(bytes32(body[164:196]));
        require(fee == 0 || fee < uint256(bytes32(body[68:100])), "Fee equals or exceeds amount");
        require(fee <= uint256(bytes32(body[132:164])), "Fee exceeds max fee");

        // The low 20 bytes, whatever the other 12 hold.
        address recipient = address(bytes20(body[48:68]));
        uint256 net = uint256(bytes32(body[68:100])) - fee;
        localMinter.mint(sourceDomain, bytes32(body[4:36]), recipient, net);
        if (fee > 0) localMinter.mint(sourceDomain, bytes32(body[4:36]), feeRecipient, fee);
        emit MintAndWithdraw(recipient, net, address(localMinter.usdc()), fee);
    }

    function _burn(Burn memory burn, bytes memory hookData) private {
        require(!isDenylisted[msg.sender] && !isDenylisted[tx.origin], "Denylistable: account is on denylist");
        require(burn.amount > 0, "Amount must be nonzero");
        require(burn.recipient != 0, "Mint recipient must be nonzero");
        require(burn.maxFee < burn.amount, "Max fee must be less than amount");
        bytes32 remote = remoteTokenMessengers[burn.domain];
        require(remote != 0, "No TokenMessenger for domain");

        require(IERC20(burn.token).transferFrom(msg.sender, address(localMinter), burn.amount));
        localMinter.burn(burn.token, burn.amount);
        localMessageTransmitter.sendMessage(burn.domain, remote, burn.caller, burn.threshold, _body(burn, hookData));
        emit DepositForBurn(
            burn.token,
            burn.amount,
            msg.sender,
            burn.recipient,
            burn.domain,
            remote,
            burn.caller,
            burn.maxFee,
            burn.threshold,
            hookData
        );
    }

    function _body(Burn memory burn, bytes memory hookData) private view returns (bytes memory) {
        // The two zeros are feeExecuted and expirationBlock, which the attester fills in.
        bytes memory words = abi.encode(burn.token, burn.recipient, burn.amount, msg.sender, burn.maxFee, 0, 0);
        return abi.encodePacked(uint32(1), words, hookData);
    }
}

// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC1271} from "@openzeppelin/contracts/interfaces/IERC1271.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {Token} from "./Token.sol";

/// Native USDC. It can be paused, a blocklisted account can neither send, receive nor spend it,
/// and even the largest allowance is drawn down. Anyone may mint it until given an allowance.
/// It takes signed transfers (EIP-3009).
contract UsdCoin is Token("Sandbox USD Coin", "USDC", 6) {
    bool public paused;
    mapping(address => bool) public isBlacklisted;
    /// Counted down from the largest number, so that an unset allowance is that number.
    mapping(address => uint256) private _minted;
    /// True once an authorisation is used or cancelled.
    mapping(address => mapping(bytes32 => bool)) public authorizationState;

    string public constant version = "2";
    bytes32 private constant DOMAIN =
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    bytes32 private constant TRANSFER = keccak256(
        "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    );
    bytes32 private constant CANCEL = keccak256("CancelAuthorization(address authorizer,bytes32 nonce)");

    event AuthorizationUsed(address indexed authorizer, bytes32 indexed nonce);
    event AuthorizationCanceled(address indexed authorizer, bytes32 indexed nonce);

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

    function DOMAIN_SEPARATOR() public view returns (bytes32) {
        return keccak256(
            abi.encode(DOMAIN, keccak256(bytes(name())), keccak256(bytes(version)), block.chainid, address(this))
        );
    }

    function transferWithAuthorization(
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        uint8 v,
        bytes32 r,
        bytes32 s
    ) external {
        transferWithAuthorization(from, to, value, validAfter, validBefore, nonce, abi.encodePacked(r, s, v));
    }

    function transferWithAuthorization(
        address from,
        address to,
        uint256 value,
        uint256 validAfter,
        uint256 validBefore,
        bytes32 nonce,
        bytes memory signature
    ) public {
        require(block.timestamp > validAfter, "FiatTokenV2: authorization is not yet valid");
        require(block.timestamp < validBefore, "FiatTokenV2: authorization is expired");
        _useNonce(from, nonce, keccak256(abi.encode(TRANSFER, from, to, value, validAfter, validBefore, nonce)), signature);
        emit AuthorizationUsed(from, nonce);
        _transfer(from, to, value);
    }

    function cancelAuthorization(address authorizer, bytes32 nonce, uint8 v, bytes32 r, bytes32 s) external {
        cancelAuthorization(authorizer, nonce, abi.encodePacked(r, s, v));
    }

    function cancelAuthorization(address authorizer, bytes32 nonce, bytes memory signature) public {
        require(!paused, "Pausable: paused");
        _useNonce(authorizer, nonce, keccak256(abi.encode(CANCEL, authorizer, nonce)), signature);
        emit AuthorizationCanceled(authorizer, nonce);
    }

    function _useNonce(address signer, bytes32 nonce, bytes32 message, bytes memory signature) private {
        require(!authorizationState[signer][nonce], "FiatTokenV2: authorization is used or canceled");
        bytes32 digest = keccak256(abi.encodePacked(hex"1901", DOMAIN_SEPARATOR(), message));
        require(_hasSigned(signer, digest, signature), "FiatTokenV2: invalid signature");
        authorizationState[signer][nonce] = true;
    }

    /// An address with code is only ever asked, so a delegated account's own key proves nothing.
    function _hasSigned(address signer, bytes32 digest, bytes memory signature) private view returns (bool) {
        if (signer.code.length == 0) {
            (address key, ECDSA.RecoverError problem,) = ECDSA.tryRecover(digest, signature);
            return problem == ECDSA.RecoverError.NoError && key == signer;
        }
        (bool ok, bytes memory answer) = signer.staticcall(abi.encodeCall(IERC1271.isValidSignature, (digest, signature)));
        return ok && answer.length >= 32 && abi.decode(answer, (bytes32)) == bytes32(IERC1271.isValidSignature.selector);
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

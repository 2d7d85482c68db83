import tomllib


def test_codex_is_told_to_pass_on_the_network_settings_and_the_users_own(home, wetink):
    file = home / ".codex/config.toml"
    file.parent.mkdir()
    file.write_text('[mcp_servers.wetink]\nenv_vars = ["WETINK_RPC_1", "NO_PROXY"]\n')
    line = "install --client codex --write"
    assert wetink(line, HTTPS_PROXY="http://me:s3cr3t@127.0.0.1:3128").exit_code == 0
    names = tomllib.loads(file.read_text())["mcp_servers"]["wetink"]["env_vars"]
    assert names[:2] == ["WETINK_RPC_1", "NO_PROXY"]
    assert {"HTTPS_PROXY", "all_proxy", "SSL_CERT_FILE"} < set(names)
    assert len(names) == len(set(names))
    assert "s3cr3t" not in file.read_text()
    assert f"{file} is up to date" in wetink(line).stderr

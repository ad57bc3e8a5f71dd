from novikoff.learning.compiled import sources_checksum


def test_machine_code_is_stale_once_a_module_at_any_depth_changes_or_moves(tmp_path):
    module = tmp_path / "rules" / "deeper" / "rule.py"
    module.parent.mkdir(parents=True)
    checksums = []
    for source in ("SIZE = 1", "SIZE = 2"):
        module.write_text(source)
        checksums.append(sources_checksum(tmp_path))
    module.rename(tmp_path / "rule.py")
    assert len({*checksums, sources_checksum(tmp_path)}) == 3

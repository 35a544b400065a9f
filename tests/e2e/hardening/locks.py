"""Directories that their owner cannot look into."""


def assert_refused_while_locked(box, directory, *options, mode="0", **keywords):
    box.run("true", *options, **keywords).ok()
    box.host(["chmod", mode, directory])
    result = box.run("true", *options, **keywords)
    box.host(["chmod", "755", directory])
    assert f"cannot look into {directory}," in result.failed_with("bad-path")

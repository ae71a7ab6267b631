import numpy as np


def philox(counter, seed):
    """Philox4x32-10, from "Parallel Random Numbers: As Easy as 1, 2, 3"."""
    words, key = [counter, 0, 0, 0], [seed, 0]
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * words[0], 1 << 32)
        high1, low1 = divmod(0xCD9E8D57 * words[2], 1 << 32)
        words = [high1 ^ words[1] ^ key[0], low1, high0 ^ words[3] ^ key[1], low0]
        key = [(key[0] + 0x9E3779B9) % (1 << 32), (key[1] + 0xBB67AE85) % (1 << 32)]
    return words


def test_each_operator_gives_what_numpy_gives_from_one_plan(example):
    found = {name: np.float32(numbers) for name, *numbers in map(str.split, example("eager").splitlines())}

    noise = np.float32([(word >> 8) / 2**24 for block in range(3) for word in philox(block, 3)])
    scaled = noise.reshape(3, 2, 2) * 1.5
    doubling = np.float32([[1, 0], [0.75, 0.25], [0.25, 0.75], [0, 1]])
    resized = doubling @ scaled @ doubling.T
    tiled = np.tile(resized, (1, 1, 2))
    padded = np.pad(tiled, ((0, 0), (1, 1), (1, 1)))

    np.testing.assert_array_equal(found["random"], noise)
    for name, expected in {"mul": scaled, "resize": resized, "tile": tiled, "pad": padded}.items():
        np.testing.assert_allclose(found[name], expected.ravel(), rtol=1e-5, err_msg=name)
    np.testing.assert_array_equal(found["argmax"], padded.argmax(0).ravel())
    assert found["plans"] == [6]

from manual import BLOCKS, assert_person_was_found, copy_deeplab


def test_the_manuals_first_program_finds_a_person_with_deeplab():
    copy_deeplab()
    exec(BLOCKS[0], {})
    assert_person_was_found()

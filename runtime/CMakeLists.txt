vkc_add_room(vkc_runtime)

vkc_add_room(vkc_ops BELOW vkc_runtime)

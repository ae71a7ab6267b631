vkc_add_room(vkc_compiler BELOW vkc_ops)

add_executable(vkc_bench_worker worker.cpp)
target_link_libraries(vkc_bench_worker PRIVATE vkc::vkc vkc_compiler_private)
vkc_warnings(vkc_bench_worker)

// Preloaded under LeakSanitizer, which cannot tell whose memory it finds once its library has been unloaded.

extern "C" [[gnu::visibility("default")]] int dlclose(void* /*library*/) { return 0; }

# CPack runs this on the staged files. It adds what Debian's policy asks of a package.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

string(TIMESTAMP today "%a, %d %b %Y %H:%M:%S +0000" UTC)
foreach(package IN LISTS CPACK_COMPONENTS_ALL)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/${package}/usr/share)
  set(doc ${share}/doc/${package})
  file(REMOVE ${doc}/LICENSE)
  file(WRITE ${doc}/copyright
    "Copyright 2026 The vkc authors\n\n"
    "vkc is under the Apache License, Version 2.0, which is in /usr/share/common-licenses/Apache-2.0.\n"
    "/usr/share/doc/vkc/NOTICE has the terms of the libraries that it holds and links.\n")
  file(WRITE ${doc}/changelog
    "vkc (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * Version ${CPACK_PACKAGE_VERSION}. The changes are in the history of the source.\n\n"
    " -- ${CPACK_PACKAGE_CONTACT}  ${today}\n")
  file(COPY_FILE ${CMAKE_CURRENT_LIST_DIR}/${package}.lintian ${doc}/overrides)
  file(MAKE_DIRECTORY ${share}/lintian/overrides)
  file(RENAME ${doc}/overrides ${share}/lintian/overrides/${package})
  # Debian's zsh looks in a folder of its own.
  if(EXISTS ${share}/zsh)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  endif()
  file(GLOB pages ${share}/man/man1/*.1)
  execute_process(COMMAND gzip -9n ${doc}/changelog ${pages} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}/${package} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

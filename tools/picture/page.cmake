# Joins the page's HTML, style sheet and scripts into the string page_text, in page_text.h.
function(vkc_embed_page)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(generated ${PROJECT_BINARY_DIR}/generated/page)
  foreach(name IN ITEMS page.html page.css plan.js drawing.js charts.js graph.js details.js main.js)
    string(MAKE_C_IDENTIFIER ${name} variable)
    file(READ ${folder}/${name} ${variable})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()
  string(CONFIGURE "${page_html}" page @ONLY)
  file(CONFIGURE OUTPUT ${generated}/page_text.h @ONLY
    CONTENT "#pragma once\ninline constexpr char page_text[] = R\"page(@page@)page\";\n")
  set_source_files_properties(${folder}/page.cpp PROPERTIES INCLUDE_DIRECTORIES ${generated})
endfunction()

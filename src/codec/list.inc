/* Every format, in the order that the manual lists them. */
FORMAT(format_jpeg)
FORMAT(format_png)
FORMAT(format_webp)
FORMAT(format_avif)
FORMAT(format_heif)
FORMAT(format_tiff)
FORMAT(format_gif)
FORMAT(format_bmp)

INSERT INTO products VALUES (1, 'kettle', 30), (2, 'mug', 6.5), (3, 'teapot', 22), (4, 'tray', 12);
INSERT INTO orders VALUES (1, 1, 1), (2, 2, 4), (3, 2, 2), (4, 3, 1);
